import type { JSX } from "preact";
import { AbuseReportsDocument } from "../api/operations";
import { usePages } from "../api/usePages";
import { sentence } from "../kit/format";
import { Paged } from "../kit/Paged";
import { Time } from "../kit/Time";
import "./admin.css";

/** A link's reports. One made while it led elsewhere than `url` says so. */
export function Reports({ linkId, url }: { linkId: string; url: string | undefined }): JSX.Element {
  const reports = usePages(AbuseReportsDocument, { linkId }, (result) => result.abuseReports);
  return (
    <Paged pages={reports} empty={<p class="muted small">No reports in the last 180 days.</p>}>
      {(nodes) => (
        <ul class="admin-reports" aria-label="Reports">
          {nodes.map((report, index) => (
            <li key={index}>
              <p>
                <span class="admin-name">{sentence(report.category)}</span>{" "}
                <span class="muted small">
                  <Time at={report.createdAt} ago />
                  {report.contact && `, from ${report.contact} (unverified)`}
                </span>
              </p>
              {report.details && <p>{report.details}</p>}
              {report.url !== url && <p class="muted small">It then led to {report.url}</p>}
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}

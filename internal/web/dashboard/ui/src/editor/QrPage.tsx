import { Ban } from "lucide-preact";
import type { JSX } from "preact";
import { QrLinkDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Empty } from "../kit/Empty";
import { Loaded } from "../kit/Loaded";
import { LinkFrame } from "./LinkFrame";
import { QrDesigner } from "./QrDesigner";

export function QrPage({ id }: { id: string }): JSX.Element {
  const query = useQuery(QrLinkDocument, { id });
  return (
    <LinkFrame id={id} tab="qr">
      <Loaded query={query}>
        {({ link, installation }) =>
          link?.status === "BLOCKED" ? (
            <Empty icon={Ban} title="No QR code">
              A blocked link has none until its block is lifted.
            </Empty>
          ) : (
            link && <QrDesigner link={link} hasLogo={installation.qrLogo} />
          )
        }
      </Loaded>
    </LinkFrame>
  );
}

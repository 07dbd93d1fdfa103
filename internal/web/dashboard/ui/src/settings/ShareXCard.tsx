import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { CreateApiKeyDocument } from "../api/operations";
import { serverUrl } from "../api/transport";
import { useAction } from "../api/useAction";
import { useVerifiedHosts } from "../api/useVerifiedHosts";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { download } from "../kit/download";
import { SelectField } from "../kit/SelectField";
import { toast } from "../kit/toast";

/** A custom uploader for ShareX 14 and later, which fills in the names in braces. */
function uploader(key: string, domain: string): Blob {
  const settings = {
    Version: "14.0.0",
    Name: `Hopline (${domain || location.host})`,
    DestinationType: "URLShortener",
    RequestMethod: "POST",
    RequestURL: serverUrl("/api/v1/links"),
    Headers: { Authorization: `Bearer ${key}` },
    Body: "JSON",
    Data: JSON.stringify({ long_url: "{input}", domain: domain || undefined }),
    URL: "{json:short_url}",
    ErrorMessage: "{json:detail}",
  };
  return new Blob([JSON.stringify(settings, null, 2)], { type: "application/octet-stream" });
}

export function ShareXCard(): VNode {
  const { hosts } = useVerifiedHosts();
  const [domain, setDomain] = useState("");
  const create = useAction(CreateApiKeyDocument);

  async function save(): Promise<void> {
    const made = await create.run({ input: { name: "ShareX", scopes: ["CREATE_LINKS"] } });
    if (!made?.secret) return;
    download(uploader(made.secret, domain), "hopline.sxcu");
    toast("Open the file to add Hopline to ShareX.");
  }

  return (
    <Card
      title="ShareX"
      description="This file makes Hopline the URL shortener of ShareX. It holds a new API key that can only create links, so keep it private. You can revoke the key under API keys."
    >
      <div class="row">
        {hosts.length > 0 && (
          <SelectField
            label="Domain of the links"
            hideLabel
            value={domain}
            onValue={setDomain}
            options={["", ...hosts].map((host) => ({ value: host, label: host || "Default domain" }))}
          />
        )}
        <Button icon={Download} busy={create.busy} onClick={() => void save()}>
          Download the ShareX file
        </Button>
      </div>
    </Card>
  );
}

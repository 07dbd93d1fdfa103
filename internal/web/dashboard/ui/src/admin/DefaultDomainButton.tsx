import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Settings2 } from "lucide-preact";
import { Button } from "../kit/Button";
import { DomainDialog } from "../settings/DomainDialog";

export function DefaultDomainButton(): JSX.Element {
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button icon={Settings2} onClick={() => setOpen(true)}>
        Default domain
      </Button>
      {open && <DomainDialog id="default" host="the default domain" onSaved={close} onClose={close} />}
    </>
  );
}

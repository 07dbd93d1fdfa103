import { Globe } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { FormDialog } from "../kit/FormDialog";
import { IconButton } from "../kit/IconButton";
import { TimeZoneField } from "../transfer/TimeZoneField";
import type { View } from "./useView";

export function ZoneButton({ view }: { view: View }): VNode {
  const [zone, setZone] = useState<string>();
  const close = (): void => setZone(undefined);
  return (
    <>
      <IconButton icon={Globe} label="Choose the time zone" onClick={() => setZone(view.zone)} />
      {zone && (
        <FormDialog
          title="Days and times"
          action="Apply"
          onClose={close}
          onSubmit={() => {
            view.setZone(zone);
            close();
          }}
        >
          <TimeZoneField hint="Days and months begin at midnight there." value={zone} onValue={setZone} />
        </FormDialog>
      )}
    </>
  );
}

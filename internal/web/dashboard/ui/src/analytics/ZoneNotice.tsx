import type { VNode } from "preact";
import { Button } from "../kit/Button";
import { Notice } from "../kit/Notice";
import { browserZone, zoneName } from "../kit/zone";
import type { View } from "./useView";

/** Shows when the reader chose another time zone than their own, or the address came from someone there. */
export function ZoneNotice({ view }: { view: View }): VNode | null {
  const own = browserZone();
  if (view.zone === own) return null;
  return (
    <Notice>
      <div class="spread">
        <span>Days and times are in {zoneName(view.zone)} time.</span>
        <Button small onClick={() => view.setZone(own)}>
          Use {zoneName(own)} time
        </Button>
      </div>
    </Notice>
  );
}

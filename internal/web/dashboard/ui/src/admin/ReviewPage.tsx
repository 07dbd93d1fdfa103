import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Ban } from "lucide-preact";
import { Button } from "../kit/Button";
import { href, useNavigate, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { Tabs } from "../kit/Tabs";
import { Classifier } from "./Classifier";
import { LinkInspector } from "./LinkInspector";
import { ReviewGroups } from "./ReviewGroups";
import { TakedownDialog } from "./TakedownDialog";
import { Takedowns } from "./Takedowns";

const waiting = { view: undefined, label: "Waiting", Panel: ReviewGroups };
const views = [
  waiting,
  { view: "takedowns", label: "Takedowns", Panel: Takedowns },
  { view: "inspect", label: "Inspect", Panel: LinkInspector },
  { view: "classifier", label: "Classifier", Panel: Classifier },
];

export function ReviewPage(): JSX.Element {
  const [search] = useSearch();
  const navigate = useNavigate();
  const [takingDown, setTakingDown] = useState(false);
  const [takedowns, setTakedowns] = useState(0);
  const current = views.find(({ view }) => view === search.view) ?? waiting;

  function showTakedowns(): void {
    setTakedowns(takedowns + 1);
    navigate("/admin/review", { view: "takedowns" });
  }

  return (
    <Page
      title="Review"
      description="Reports and spam signals bring links here. Only your decision blocks one."
      actions={
        <Button icon={Ban} onClick={() => setTakingDown(true)}>
          Take down a host
        </Button>
      }
    >
      <Tabs
        label="Review"
        items={views.map(({ view, label }) => ({
          href: href("/admin/review", { view }),
          label,
          current: view === current.view,
        }))}
      />
      <current.Panel key={takedowns} />
      {takingDown && (
        <TakedownDialog target={{ host: "" }} onDone={showTakedowns} onClose={() => setTakingDown(false)} />
      )}
    </Page>
  );
}

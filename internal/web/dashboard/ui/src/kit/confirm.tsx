import type { ComponentChildren, VNode } from "preact";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { createStore, useStore } from "./store";

interface Question {
  title: string;
  body?: ComponentChildren;
  /** The label of the button that says yes. */
  action: string;
  danger?: boolean;
}

const asked = createStore<(Question & { resolve: (yes: boolean) => void }) | null>(null);

function answer(yes: boolean): void {
  asked.get()?.resolve(yes);
  asked.set(null);
}

export function cancelConfirmation(): void {
  answer(false);
}

export function confirm(question: Question): Promise<boolean> {
  cancelConfirmation();
  return new Promise((resolve) => asked.set({ ...question, resolve }));
}

export function Confirmation(): VNode | null {
  const question = useStore(asked);
  if (!question) return null;
  return (
    <Dialog title={question.title} onClose={cancelConfirmation}>
      {question.body && <div class="muted wrap-anywhere">{question.body}</div>}
      <div class="actions">
        <Button autofocus={question.danger} onClick={cancelConfirmation}>
          Cancel
        </Button>
        <Button
          autofocus={!question.danger}
          tone={question.danger ? "danger" : "primary"}
          onClick={() => answer(true)}
        >
          {question.action}
        </Button>
      </div>
    </Dialog>
  );
}

import type { ComponentChildren, VNode } from "preact";
import type { Problems } from "../api/problems";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { Form } from "./Form";

interface Props {
  title: string;
  action: string;
  mutation: { busy: boolean; problems: Problems };
  shown?: string[];
  wide?: boolean;
  onSubmit: () => Promise<void>;
  onClose: () => void;
  children: ComponentChildren;
}

export function FormDialog({
  title,
  action,
  mutation,
  shown = [],
  wide = false,
  onSubmit,
  onClose,
  children,
}: Props): VNode {
  return (
    <Dialog title={title} onClose={onClose} wide={wide}>
      <Form onSubmit={onSubmit} problems={mutation.problems} shown={shown}>
        {children}
        <div class="actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" busy={mutation.busy}>
            {action}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

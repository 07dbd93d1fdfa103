import type { ComponentChildren, VNode } from "preact";
import type { Problems } from "../api/problems";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { Form } from "./Form";

interface Props {
  title: string;
  action: string;
  mutation?: { busy: boolean; problems: Problems };
  shown?: string[];
  wide?: boolean;
  tone?: "primary" | "danger";
  onSubmit: () => Promise<void> | void;
  onClose: () => void;
  children: ComponentChildren;
}

export function FormDialog({
  title,
  action,
  mutation,
  shown,
  wide,
  tone = "primary",
  onSubmit,
  onClose,
  children,
}: Props): VNode {
  return (
    <Dialog title={title} onClose={onClose} wide={wide}>
      <Form onSubmit={onSubmit} problems={mutation?.problems} shown={shown}>
        {children}
        <div class="actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone={tone} busy={mutation?.busy}>
            {action}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

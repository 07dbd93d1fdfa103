import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { RotateWebhookSecretDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { FormDialog } from "../kit/FormDialog";
import { SelectField } from "../kit/SelectField";
import { SecretDialog } from "./SecretDialog";

const overlaps = [
  { value: "0", label: "At once, because it has leaked" },
  { value: "1", label: "In an hour" },
  { value: "24", label: "In 24 hours" },
  { value: "168", label: "In 7 days" },
];

export function RotationDialog({ id, onClose }: { id: string; onClose: () => void }): VNode {
  const [overlap, setOverlap] = useState("24");
  const [secret, setSecret] = useState<string>();
  const rotation = useMutation(RotateWebhookSecretDocument);

  async function rotate(): Promise<void> {
    const rotated = await rotation.run({ id, overlapHours: Number(overlap) });
    if (rotated?.secret) setSecret(rotated.secret);
  }

  if (secret) {
    return (
      <SecretDialog title="Secret rotated" label="Signing secret" value={secret} onClose={onClose}>
        Give this secret to your receiver in place of the old one.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="Rotate the secret"
      action="Rotate secret"
      mutation={rotation}
      onSubmit={rotate}
      onClose={onClose}
    >
      <SelectField
        label="The old secret stops signing"
        hint="Until then, each delivery is signed with both."
        value={overlap}
        onValue={setOverlap}
        options={overlaps}
      />
    </FormDialog>
  );
}

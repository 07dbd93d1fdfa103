import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ConfirmSecondFactorDocument, SetUpSecondFactorDocument } from "../api/operations";
import { Secret } from "../kit/Secret";
import { CodeDialog } from "./CodeDialog";
import { ConfirmPasswordDialog } from "./ConfirmPasswordDialog";
import "./account.css";

interface Props {
  onDone: (payload: { recoveryCodes: string[] }) => void;
  onClose: () => void;
}

export function SecondFactorSetup({ onDone, onClose }: Props): VNode {
  const [setup, setSetup] = useState<{ secret: string; qrCode: string } | null>(null);
  if (!setup) {
    return (
      <ConfirmPasswordDialog
        title="Set up a second factor"
        action="Continue"
        operation={SetUpSecondFactorDocument}
        onDone={(payload) => setSetup(payload.setup)}
        onClose={onClose}
      >
        You need an authenticator app, or a password manager that makes one-time codes. Turning this on signs
        you out everywhere else.
      </ConfirmPasswordDialog>
    );
  }
  return (
    <CodeDialog
      title="Scan this with your app"
      action="Turn on"
      hint="The six digits that the app now shows."
      operation={ConfirmSecondFactorDocument}
      onDone={onDone}
      onClose={onClose}
    >
      <img class="account-qr" src={setup.qrCode} alt="QR code of the secret below" width={256} height={256} />
      <Secret label="Secret" value={setup.secret} hint="Enter this in the app if you cannot scan." />
    </CodeDialog>
  );
}

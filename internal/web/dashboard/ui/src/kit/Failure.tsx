import { CircleAlert, RotateCw } from "lucide-preact";
import type { VNode } from "preact";
import { Button } from "./Button";
import { Empty } from "./Empty";

interface Props {
  error: { message: string };
  onRetry?: () => void;
}

export function Failure({ error, onRetry }: Props): VNode {
  const retry = onRetry && (
    <Button icon={RotateCw} onClick={() => onRetry()}>
      Try again
    </Button>
  );
  return (
    <div class="failure" role="alert">
      <Empty icon={CircleAlert} title="This could not be loaded" action={retry}>
        {error.message}
      </Empty>
    </div>
  );
}

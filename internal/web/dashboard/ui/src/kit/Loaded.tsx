import type { ComponentChildren, VNode } from "preact";
import type { Query } from "../api/useQuery";
import { Button } from "./Button";
import { Failure } from "./Failure";
import { Loading } from "./Loading";
import { Notice } from "./Notice";

interface Props<T> {
  query: Query<T>;
  children: (data: T) => ComponentChildren;
}

/** Data that is already shown stays when a later load fails, since it may be in a half-filled form. */
export function Loaded<T>({ query: { data, error, reload }, children }: Props<T>): VNode {
  if (data === undefined) return error ? <Failure error={error} onRetry={reload} /> : <Loading />;
  return (
    <>
      {error && (
        <Notice tone="danger">
          <div class="spread">
            <span>This may be out of date. {error.message}</span>
            <Button small onClick={reload}>
              Try again
            </Button>
          </div>
        </Notice>
      )}
      <>{children(data)}</>
    </>
  );
}

import type { ComponentChildren, VNode } from "preact";
import type { Pages } from "../api/usePages";
import { Button } from "./Button";
import { Loaded } from "./Loaded";

interface Props<Node> {
  pages: Pages<Node>;
  empty: ComponentChildren;
  children: (nodes: Node[]) => ComponentChildren;
}

export function Paged<Node>({ pages, empty, children }: Props<Node>): VNode {
  return (
    <Loaded query={pages}>
      {(nodes) => (
        <>
          {nodes.length > 0 ? children(nodes) : !pages.hasMore && empty}
          {pages.hasMore && (
            <div class="paged-more">
              {/* The notice at the top of a long list is out of sight from here. */}
              {pages.error && <p class="field-error">{pages.error.message}</p>}
              <Button busy={pages.loading} onClick={pages.more}>
                Show more
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

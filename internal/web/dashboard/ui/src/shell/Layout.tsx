import { Menu as MenuIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../kit/Button";
import { classes } from "../kit/classes";
import { Dialog } from "../kit/Dialog";
import { focusMain } from "../kit/focus";
import { IconButton } from "../kit/IconButton";
import { usePath } from "../kit/navigation";
import { WorkspaceForm } from "../session/WorkspaceForm";
import { useViewer } from "../session/viewer";
import { AccountMenu } from "./AccountMenu";
import { Brand } from "./Brand";
import { Main } from "./Main";
import { Navigation } from "./Navigation";
import { WorkspaceMenu } from "./WorkspaceMenu";

export function Layout({ children }: { children: ComponentChildren }): VNode {
  const { workspace } = useViewer();
  const path = usePath();
  const [open, setOpen] = useState<"drawer" | "new workspace">();
  const close = (): void => setOpen(undefined);
  useEffect(() => setOpen(undefined), [path, workspace.id]);

  const controls = (
    <>
      <WorkspaceMenu onNew={() => setOpen("new workspace")} />
      <Navigation expanded={open === "drawer"} onFollow={close} />
      <AccountMenu />
    </>
  );

  return (
    <div class="shell">
      {/* A button, because <base> would send a link to "#main" to another page. */}
      <Button class="shell-skip" onClick={focusMain}>
        Skip to content
      </Button>
      <header class="shell-sidebar">
        <Brand />
        {controls}
      </header>
      <header class="shell-bar">
        <IconButton icon={MenuIcon} label="Open navigation" onClick={() => setOpen("drawer")} />
        <Brand />
        <span class="shell-bar-workspace muted truncate">{workspace.name}</span>
      </header>
      <Main class={classes("shell-main", path === "/explorer" && "shell-main-full")}>{children}</Main>
      {open === "drawer" && (
        <Dialog title="Navigation" drawer onClose={close}>
          {controls}
        </Dialog>
      )}
      {open === "new workspace" && (
        <Dialog title="New workspace" onClose={close}>
          <WorkspaceForm />
        </Dialog>
      )}
    </div>
  );
}

import { Megaphone, Pencil, Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { DeleteUtmTemplateDocument, UtmTemplatesDocument } from "../api/operations";
import { useAction } from "../api/useAction";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { Loaded } from "../kit/Loaded";
import { Menu } from "../kit/Menu";
import { Page } from "../kit/Page";
import { Table } from "../kit/Table";
import { confirm } from "../kit/confirm";
import { toast } from "../kit/toast";
import { useViewer } from "../session/viewer";
import { type Template, TemplateDialog } from "./TemplateDialog";
import { utmDraft } from "./draft";
import { namedValues } from "./wording";

export function UtmTemplatesPage(): JSX.Element {
  const mayChange = useViewer().can("CHANGE_LINKS");
  const query = useQuery(UtmTemplatesDocument, {});
  const deletion = useAction(DeleteUtmTemplateDocument);
  const [open, setOpen] = useState<Template | "new">();
  const templates = query.data?.utmTemplates ?? [];

  async function remove({ name }: Template): Promise<void> {
    const agreed = await confirm({
      title: `Delete the template ${name}?`,
      body: "Links that were made with it keep their parameters.",
      action: "Delete template",
      danger: true,
    });
    if (!agreed || !(await deletion.run({ name }))) return;
    toast("Template deleted");
    query.reload();
  }

  const actions = (template: Template): JSX.Element => (
    <Menu
      label={`Actions for ${template.name}`}
      items={[
        { label: "Edit", icon: Pencil, onSelect: () => setOpen(template) },
        { label: "Delete", icon: Trash2, danger: true, onSelect: () => void remove(template) },
      ]}
    />
  );

  return (
    <Page
      title="UTM templates"
      description="Sets of campaign parameters to pick when you make a link. A link takes a copy, so later changes do not reach it."
      actions={
        mayChange && (
          <Button tone="primary" icon={Plus} onClick={() => setOpen("new")}>
            New template
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {() =>
          templates.length === 0 ? (
            <Empty icon={Megaphone} title="No templates yet">
              A template keeps source, medium and campaign spelt the same on every link.
            </Empty>
          ) : (
            <Card flush>
              <Table
                label="UTM templates"
                rows={templates}
                rowKey={({ name }) => name}
                columns={[
                  { header: "Name", cell: ({ name }) => <strong class="wrap-anywhere">{name}</strong> },
                  {
                    header: "Parameters",
                    cell: ({ utm }) => (
                      <span class="wrap-anywhere">{namedValues(utmDraft(utm)).join(" · ")}</span>
                    ),
                  },
                ]}
                actions={mayChange ? actions : undefined}
              />
            </Card>
          )
        }
      </Loaded>
      {open && (
        <TemplateDialog
          template={open === "new" ? undefined : open}
          taken={templates.map(({ name }) => name)}
          onSaved={query.reload}
          onClose={() => setOpen(undefined)}
        />
      )}
    </Page>
  );
}

import { ChartLine } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { CreateCampaignDocument } from "../api/operations";
import { noProblems, problemsOf } from "../api/problems";
import { useIdempotencyKey } from "../api/useIdempotencyKey";
import { useMutation } from "../api/useMutation";
import { trackingHint } from "../editor/ConversionsSection";
import { AddressField } from "../kit/AddressField";
import { Button } from "../kit/Button";
import { ButtonLink } from "../kit/ButtonLink";
import { Card } from "../kit/Card";
import { Checkbox } from "../kit/Checkbox";
import { CopyButton } from "../kit/CopyButton";
import { Form } from "../kit/Form";
import { formatList, plural, shortName } from "../kit/format";
import { href, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { Table } from "../kit/Table";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";
import { DomainField } from "../transfer/DomainField";
import { ChannelFields } from "./ChannelFields";
import { clashingKeys, linkInput, usualChannels, type Channel } from "./channels";

export function CampaignPage(): VNode {
  const [{ url = "" }] = useSearch();
  const create = useMutation(CreateCampaignDocument);
  const attempt = useIdempotencyKey();
  const [refusals, setRefusals] = useState(noProblems);
  const problems = refusals.all.length > 0 ? refusals : create.problems;
  const [values, bind] = useFields({ url, name: "", domain: "" }, problems);
  const [trackConversions, setTrackConversions] = useState(true);
  const [channels, setChannels] = useState(usualChannels);
  const made = channels.flatMap(({ link, ...channel }) => (link ? [{ ...channel, ...link }] : []));
  // After a refusal of some, only those are sent again.
  const waiting = channels.filter(({ chosen, link }) => chosen && !link);

  async function save(): Promise<void> {
    const clashes = clashingKeys(values.url);
    const message = `The address has ${formatList(clashes)}, which would be the same for every channel. Remove that part.`;
    setRefusals(clashes.length > 0 ? problemsOf([{ field: ["url"], message }]) : noProblems);
    if (clashes.length > 0) return;
    const inputs = waiting.map((channel) => linkInput({ ...values, trackConversions }, channel));
    const results = (await create.run({ inputs, idempotencyKey: attempt.keyFor(inputs) }))?.results ?? [];
    setChannels(
      channels.map((channel): Channel => ({
        ...channel,
        link: results[waiting.indexOf(channel)]?.link ?? channel.link,
      })),
    );
    // Each link has the same mistakes, and their paths begin with its place in the list.
    const errors = new Map(
      results
        .flatMap(({ userErrors }) => userErrors)
        .map((error) => [error.message, { ...error, field: error.field?.slice(2) }]),
    );
    setRefusals(problemsOf([...errors.values()]));
  }

  return (
    <Page
      title="New campaign"
      description="One link for each channel, with its UTM fields filled in."
      back={{ href: href("/"), label: "Links" }}
    >
      {made.length > 0 && (
        <Card
          flush
          title={`${plural(made.length, "link")} made`}
          actions={
            <ButtonLink icon={ChartLine} href={href("/analytics", { tag: values.name.trim() })}>
              See the campaign’s results
            </ButtonLink>
          }
        >
          <Table
            label="The campaign’s links"
            rows={made}
            rowKey={({ id }) => id}
            columns={[
              { header: "Channel", cell: ({ name, source }) => name || source },
              {
                header: "Link",
                cell: (link) => (
                  <a class="wrap-anywhere" href={href(`/links/${link.id}/edit`)}>
                    {shortName(link)}
                  </a>
                ),
              },
              {
                header: "For print",
                wide: true,
                cell: ({ id }) => <a href={href(`/links/${id}/qr`)}>QR code</a>,
              },
            ]}
            actions={(link) => <CopyButton text={link.shortUrl} label={`Copy ${shortName(link)}`} />}
          />
        </Card>
      )}
      {(made.length === 0 || waiting.length > 0) && (
        <Card>
          <Form onSubmit={save} problems={problems} shown={["url", "domain"]}>
            <AddressField
              label="Destination"
              required
              autofocus
              {...bind("url")}
              onValue={(text) => {
                bind("url").onValue(text);
                setRefusals(noProblems);
              }}
            />
            <div class="fields">
              <TextField
                label="Campaign"
                required
                placeholder="spring-sale"
                hint="It becomes the links’ tag and their utm_campaign."
                {...bind("name")}
              />
              <DomainField {...bind("domain")} />
            </div>
            <ChannelFields channels={channels} onChannels={setChannels} />
            <Checkbox
              label="Track conversions"
              hint={trackingHint}
              checked={trackConversions}
              onValue={setTrackConversions}
            />
            <div class="actions">
              <Button type="submit" tone="primary" busy={create.busy} disabled={waiting.length === 0}>
                Make {plural(waiting.length, "link")}
              </Button>
            </div>
          </Form>
        </Card>
      )}
    </Page>
  );
}

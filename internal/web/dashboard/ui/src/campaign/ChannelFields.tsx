import { Plus } from "lucide-preact";
import type { VNode } from "preact";
import { replaced } from "../editor/draft";
import { Button } from "../kit/Button";
import { Checkbox } from "../kit/Checkbox";
import { TextField } from "../kit/TextField";
import type { Channel } from "./channels";
import "./campaign.css";

export function ChannelFields({
  channels,
  onChannels,
}: {
  channels: Channel[];
  onChannels: (channels: Channel[]) => void;
}): VNode {
  const row = (channel: Channel, index: number): VNode => {
    const name = channel.name || `Channel ${String(index + 1)}`;
    const set = (change: Partial<Channel>): void => onChannels(replaced(channels, index, change));
    const field = {
      hideLabel: true,
      required: true,
      autocapitalize: "off",
      disabled: !channel.chosen,
    } as const;
    return (
      <div key={index} class="campaign-channel">
        <Checkbox label={name} checked={channel.chosen} onValue={(chosen) => set({ chosen })} />
        <TextField
          {...field}
          label={`UTM source of ${name}`}
          value={channel.source}
          onValue={(source) => set({ source })}
        />
        <TextField
          {...field}
          label={`UTM medium of ${name}`}
          value={channel.medium}
          onValue={(medium) => set({ medium })}
        />
      </div>
    );
  };
  return (
    <div class="campaign-channels" role="group" aria-label="Channels">
      <div class="campaign-channel muted small" aria-hidden="true">
        <span>Channel</span>
        <span>UTM source</span>
        <span>UTM medium</span>
      </div>
      {channels.map((channel, index) => !channel.link && row(channel, index))}
      <div>
        <Button
          small
          icon={Plus}
          onClick={() => onChannels([...channels, { name: "", source: "", medium: "", chosen: true }])}
        >
          Add a channel
        </Button>
      </div>
    </div>
  );
}

import { Download } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Checkbox } from "../kit/Checkbox";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { download } from "../kit/download";
import { bareUrl } from "../kit/format";
import { toast } from "../kit/toast";
import { useDebounced } from "../kit/useDebounced";
import { isScannable, qrAddress, type QrLink, type QrStyle } from "./qrImage";
import "./qr.css";

const sizes = ["128", "256", "512", "1024", "2048"].map((value) => ({
  value,
  label: `${value} × ${value} pixels`,
}));

const levels: { value: QrStyle["ec"]; label: string }[] = [
  { value: "L", label: "Low (7%)" },
  { value: "M", label: "Medium (15%)" },
  { value: "Q", label: "High (25%)" },
  { value: "H", label: "Highest (30%)" },
];

export function QrDesigner({ link, hasLogo }: { link: QrLink; hasLogo: boolean }): JSX.Element {
  const [style, setStyle] = useState<QrStyle>({
    size: "1024",
    fg: "#000000",
    bg: "#ffffff",
    ec: "M",
    logo: false,
  });
  const [saving, setSaving] = useState<string>();
  const set = (change: Partial<QrStyle>): void => setStyle((before) => ({ ...before, ...change }));
  const scannable = isScannable(style);

  async function save(format: "png" | "svg"): Promise<void> {
    setSaving(format);
    try {
      const response = await fetch(qrAddress(link, style, format));
      if (response.ok) download(await response.blob(), `qr-${link.code.replaceAll("/", "-")}.${format}`);
      else toast(`The server could not draw the QR code (status ${response.status}).`, "error");
    } catch {
      toast("The server could not be reached. Check your connection and try again.", "error");
    } finally {
      setSaving(undefined);
    }
  }

  return (
    <Card>
      <div class="qr-layout">
        <Preview link={link} style={useDebounced(style, 200)} />
        <div class="stack">
          <div class="qr-colours pairs">
            <TextField
              label="Code colour"
              type="color"
              value={style.fg}
              onValue={(fg) => set({ fg })}
              error={
                scannable
                  ? undefined
                  : "Scanners could not read this. Choose a darker code or a lighter background."
              }
            />
            <TextField label="Background" type="color" value={style.bg} onValue={(bg) => set({ bg })} />
          </div>
          <SelectField
            label="Size"
            value={style.size}
            onValue={(size) => set({ size })}
            options={sizes}
            hint="An SVG scales to any size."
          />
          <SelectField
            label="Error correction"
            value={style.logo ? "H" : style.ec}
            onValue={(ec) => set({ ec })}
            options={style.logo ? levels.slice(-1) : levels}
            hint={
              style.logo
                ? "A logo needs the highest level."
                : "How much of it can be damaged and still scan. More makes it denser."
            }
          />
          {hasLogo && (
            <Checkbox
              label="Put the logo in the middle"
              checked={style.logo}
              onValue={(logo) => set({ logo })}
            />
          )}
          <div class="row">
            {(["png", "svg"] as const).map((format) => (
              <Button
                key={format}
                tone={format === "png" ? "primary" : undefined}
                icon={Download}
                disabled={!scannable}
                busy={saving === format}
                onClick={() => void save(format)}
              >
                Download {format.toUpperCase()}
              </Button>
            ))}
          </div>
          <p class="muted small">
            A printed code keeps working when you change the destination. Its scans are counted as such.
          </p>
        </div>
      </div>
    </Card>
  );
}

function Preview({ link, style }: { link: QrLink; style: QrStyle }): JSX.Element {
  const [failed, setFailed] = useState<string>();
  const address = qrAddress(link, { ...style, size: "512" }, "svg");
  return (
    <div class="qr-preview">
      {!isScannable(style) ? (
        <p class="muted">These colours cannot be scanned.</p>
      ) : failed === address ? (
        <div class="stack" role="alert">
          <p>The QR code could not be loaded.</p>
          <Button onClick={() => setFailed(undefined)}>Try again</Button>
        </div>
      ) : (
        <img src={address} alt={`QR code for ${bareUrl(link.shortUrl)}`} onError={() => setFailed(address)} />
      )}
    </div>
  );
}

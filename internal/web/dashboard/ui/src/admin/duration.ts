const units = [
  { name: "d", seconds: 86_400 },
  { name: "h", seconds: 3600 },
  { name: "min", seconds: 60 },
  { name: "s", seconds: 1 },
];

/** Gives a length of time in its largest unit, such as "1.5 min". */
export function formatDuration(seconds: number): string {
  const unit = units.find((candidate) => seconds >= candidate.seconds);
  return unit
    ? `${Number((seconds / unit.seconds).toFixed(1))} ${unit.name}`
    : `${Math.round(seconds * 1000)} ms`;
}

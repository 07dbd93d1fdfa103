function significantDigits(number: string): string {
  return number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
}

/**
 * Parses JSON, and keeps a number that a double would round as raw JSON, which JSON.stringify writes
 * back unchanged. A link's metadata may hold 64-bit ids. Browsers without JSON.rawJSON round them.
 */
export function parseExactly(text: string): unknown {
  const { rawJSON } = JSON as { rawJSON?: (source: string) => unknown };
  if (!rawJSON || !/[\d.]{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key: string, value: unknown, context?: { source?: string }): unknown => {
    if (typeof value !== "number" || !context?.source) return value;
    const exact = significantDigits(context.source) === significantDigits(String(value));
    return exact ? value : rawJSON(context.source);
  });
}

export const devices = ["desktop", "mobile", "tablet"];

/** The common ones. The server knows more, and names them all when it refuses one. */
export const systems = ["iOS", "Android", "Windows", "macOS", "Linux", "ChromeOS"];

const regions = new Intl.DisplayNames("en-GB", { type: "region", fallback: "none" });

export function countryName(code: string): string {
  return (/^[A-Z]{2}$/.test(code) && regions.of(code)) || code;
}

const letters = Array.from("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
const notCountries = ["EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"];

/** Browsers name regions but do not list them. A withdrawn code is one that the browser replaces. */
export const countries = letters
  .flatMap((first) => letters.map((second) => first + second))
  .filter(
    (code) =>
      regions.of(code) && !notCountries.includes(code) && new Intl.Locale(`und-${code}`).region === code,
  )
  .map((code) => ({ code, name: countryName(code) }))
  .sort((a, b) => a.name.localeCompare(b.name));

/** Takes a name or a code. Other text is kept, for the server to refuse by name. */
export function countryCode(text: string): string {
  const known = countries.find(({ name }) => name.toLowerCase() === text.toLowerCase());
  return known?.code ?? (text.length === 2 ? text.toUpperCase() : text);
}

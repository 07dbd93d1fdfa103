// A browser may refuse all storage. A preference then lasts until the page is closed.

/** This tab's own choice, or else the latest from any tab. */
export function loadPreference(name: string): string | null {
  try {
    return sessionStorage.getItem(`hopline.${name}`) ?? localStorage.getItem(`hopline.${name}`);
  } catch {
    return null;
  }
}

export function savePreference(
  name: string,
  value: string,
  { perTab = false }: { perTab?: boolean } = {},
): void {
  try {
    localStorage.setItem(`hopline.${name}`, value);
    if (perTab) sessionStorage.setItem(`hopline.${name}`, value);
  } catch {
    return;
  }
}

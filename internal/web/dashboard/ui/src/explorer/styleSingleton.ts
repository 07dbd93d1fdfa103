import { useEffect } from "preact/hooks";

/**
 * Stands in for the package react-style-singleton, through an alias in vite.config.ts. GraphiQL's
 * dialogs lock scrolling with it. It adds a style element, which the page's CSP refuses, whereas a
 * constructed sheet is allowed.
 */
export function styleSingleton(): (props: { styles: string }) => null {
  return function Sheet({ styles }: { styles: string }): null {
    useEffect(() => {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(styles);
      document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
      return (): void => {
        document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
      };
    }, [styles]);
    return null;
  };
}

// A challenge lasts ten minutes.
const freshForMs = 8 * 60_000;

let ahead: { solution: Promise<string | undefined>; startedAt: number } | undefined;

async function solve(): Promise<string> {
  const { solveNewChallenge } = await import("./challenge");
  return solveNewChallenge();
}

/** Starts solving a challenge while the visitor types. If that fails, `takeSolution` tries again. */
export function prepareSolution(): void {
  ahead ??= { solution: solve().catch(() => undefined), startedAt: Date.now() };
}

/** Gives a solution that no other call has had, since the server spends one even on a refused URL. */
export async function takeSolution(): Promise<string> {
  const prepared = ahead && Date.now() - ahead.startedAt < freshForMs ? ahead.solution : undefined;
  ahead = undefined;
  return (await prepared) ?? solve();
}

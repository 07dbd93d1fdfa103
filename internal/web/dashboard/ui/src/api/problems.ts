export interface Problem {
  /** The field's path joined by dots, without a leading "input". It is "" for the call as a whole. */
  path: string;
  message: string;
}

export interface Problems {
  all: Problem[];
  /** The messages for that path and those below it. */
  at: (path: string) => string | undefined;
}

export interface UserError {
  field?: string[] | null;
  code?: string;
  message: string;
}

export function isUnder(problem: Problem, path: string): boolean {
  return problem.path === path || problem.path.startsWith(`${path}.`);
}

export function problemsOf(errors: UserError[]): Problems {
  const all = errors.map(({ field, message }) => ({
    path: (field?.[0] === "input" ? field.slice(1) : (field ?? [])).join("."),
    message,
  }));
  const at = (path: string): string | undefined =>
    all
      .filter((problem) => isUnder(problem, path))
      .map(({ message }) => message)
      .join(" ") || undefined;
  return { all, at };
}

export const noProblems = problemsOf([]);

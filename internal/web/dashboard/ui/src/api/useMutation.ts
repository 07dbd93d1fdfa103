import { useCallback, useState } from "preact/hooks";
import { request, type Operation } from "./client";
import { toApiError } from "./error";
import { noProblems, problemsOf, type Problems, type UserError } from "./problems";

/** The value of a mutation's one root field. */
export type Payload<Result> = NonNullable<Result[Exclude<keyof Result, "__typename">]>;

export interface Mutation<Result, Variables> {
  /** Resolves to null when the call failed or has userErrors, which are then in `problems`. */
  run: (variables: Variables) => Promise<Payload<Result> | null>;
  busy: boolean;
  problems: Problems;
  reset: () => void;
}

/** An operation, or a function that sends one in its own way, such as with a retry. */
export type Call<Result, Variables> =
  Operation<Result, Variables> | ((variables: Variables) => Promise<Result>);

async function mutate<Result, Variables>(
  operation: Call<Result, Variables>,
  variables: Variables,
): Promise<{ payload: Payload<Result> | null; errors: UserError[] }> {
  try {
    const result = await (typeof operation === "function"
      ? operation(variables)
      : request(operation, variables));
    const [payload] = Object.values(result as Record<string, Payload<Result>>);
    const errors = (payload as { userErrors?: UserError[] } | undefined)?.userErrors ?? [];
    return { payload: errors.length === 0 ? (payload ?? null) : null, errors };
  } catch (thrown) {
    return { payload: null, errors: [{ message: toApiError(thrown).message }] };
  }
}

/** `onRefused` must keep its identity between renders, or `run` will not. */
export function useMutation<Result, Variables>(
  operation: Call<Result, Variables>,
  onRefused?: (errors: UserError[]) => void,
): Mutation<Result, Variables> {
  const [running, setRunning] = useState(0);
  const [problems, setProblems] = useState(noProblems);

  const run = useCallback(
    async (variables: Variables): Promise<Payload<Result> | null> => {
      setRunning((count) => count + 1);
      const { payload, errors } = await mutate(operation, variables);
      setRunning((count) => count - 1);
      setProblems(errors.length > 0 ? problemsOf(errors) : noProblems);
      if (errors.length > 0) onRefused?.(errors);
      return payload;
    },
    [operation, onRefused],
  );

  const reset = useCallback(() => setProblems(noProblems), []);
  return { run, busy: running > 0, problems, reset };
}

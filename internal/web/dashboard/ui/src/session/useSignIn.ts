import { useCallback, useState } from "preact/hooks";
import type { Operation } from "../api/client";
import { withCookieLock } from "../api/cookieLock";
import { noProblems, problemsOf, type UserError } from "../api/problems";
import { useMutation, type Mutation } from "../api/useMutation";

/** A mutation that signs in. The server's request for a code sets `needsCode`, and is not a problem to show. */
export function useSignIn<Result, Variables>(
  operation: Operation<Result, Variables>,
): Omit<Mutation<Result, Variables>, "reset"> & { needsCode: boolean } {
  const [needsCode, setNeedsCode] = useState(false);
  const [problems, setProblems] = useState(noProblems);
  const onRefused = useCallback((errors: UserError[]): void => {
    const others = errors.filter(({ code }) => code !== "CODE_REQUIRED");
    if (others.length < errors.length) setNeedsCode(true);
    setProblems(problemsOf(others));
  }, []);
  const { run, busy } = useMutation(operation, onRefused);
  return { run: (variables) => withCookieLock(() => run(variables)), busy, problems, needsCode };
}

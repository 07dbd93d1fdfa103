import { useState } from "preact/hooks";
import { noProblems, type Problems } from "../api/problems";

/** The props that tie a control to one value of a form. */
export interface Binding<Value> {
  value: Value;
  onValue: (value: Value) => void;
  error: string | undefined;
}

type Bind<Values> = <Name extends keyof Values & string>(name: Name) => Binding<Values[Name]>;

/**
 * Holds a form's values, as in `<TextField {...bind("email")} />`. Name each value as the mutation's
 * argument is named, so that its control shows the server's error for it.
 */
export function useFields<Values extends object>(
  initial: Values,
  problems: Problems = noProblems,
): [values: Values, bind: Bind<Values>, reset: () => void] {
  const [values, setValues] = useState(initial);
  const bind: Bind<Values> = (name) => ({
    value: values[name],
    onValue: (value) => setValues((before) => ({ ...before, [name]: value })),
    error: problems.at(name),
  });
  return [values, bind, () => setValues(initial)];
}

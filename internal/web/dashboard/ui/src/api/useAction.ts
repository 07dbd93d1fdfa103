import { toast } from "../kit/toast";
import type { Operation } from "./client";
import type { UserError } from "./problems";
import { useMutation, type Mutation } from "./useMutation";

function announce(errors: UserError[]): void {
  toast(errors.map(({ message }) => message).join(" "), "error");
}

/** A mutation for a button with no form: whatever goes wrong becomes an error toast. */
export function useAction<Result, Variables>(
  operation: Operation<Result, Variables>,
): Pick<Mutation<Result, Variables>, "run" | "busy"> {
  return useMutation(operation, announce);
}

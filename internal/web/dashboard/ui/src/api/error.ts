/** A failed call. Its message is fit to show, and its code is the API's or UNREACHABLE. */
export class ApiError extends Error {
  readonly code: string;
  /** The HTTP status, or 0 where there was no answer. Anything but 200 means that no field ran. */
  readonly status: number;

  constructor(message: string, code: string, status: number = 0) {
    super(message);
    this.name = "ApiError";
    this.code = code;
    this.status = status;
  }
}

export function toApiError(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  return new ApiError(thrown instanceof Error ? thrown.message : "Something went wrong.", "INTERNAL");
}

import type { Plan } from "../api/operations";

export const planOptions: { value: Plan; label: string }[] = [
  { value: "REGISTERED", label: "Registered" },
  { value: "PREMIUM", label: "Premium" },
  { value: "UNLIMITED", label: "Unlimited" },
];

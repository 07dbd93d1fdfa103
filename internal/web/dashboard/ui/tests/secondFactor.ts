import { createHmac } from "node:crypto";
import type { Page } from "@playwright/test";
import { button } from "./controls";
import { expect } from "./fixture";

/** The code that an authenticator app shows for a secret, as in RFC 6238. Each step is 30 seconds. */
export function appCode(secret: string, stepsAhead = 0): string {
  const digits = [...secret].map((letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter));
  const bits = digits.map((digit) => digit.toString(2).padStart(5, "0")).join("");
  const key = Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000) + stepsAhead));
  const hash = createHmac("sha1", key).update(step).digest();
  const number = hash.readUInt32BE(hash.readUInt8(19) & 15) & 0x7fffffff;
  return String(number % 1e6).padStart(6, "0");
}

/** Reads the recovery codes in the open dialog, and closes it. */
export async function takeRecoveryCodes(page: Page): Promise<string[]> {
  const items = page.getByRole("list", { name: "Recovery codes" }).getByRole("listitem");
  await expect(items).toHaveCount(10);
  const codes = await items.allTextContents();
  await button(page, "Done").click();
  return codes;
}

/** Sets up a second factor on the account's page, which must be open. */
export async function setUpSecondFactor(page: Page): Promise<{ secret: string; codes: string[] }> {
  await button(page, "Set up a second factor").click();
  await button(page, "Continue").click();
  const secret = await page.getByRole("textbox", { name: "Secret" }).inputValue();
  await enterCode(page, appCode(secret));
  return { secret, codes: await takeRecoveryCodes(page) };
}

export async function enterCode(page: Page, code = ""): Promise<void> {
  const field = page.getByLabel("Code", { exact: true });
  await field.fill(code);
  await field.press("Enter");
}

import { solveChallengeWorkers, type Challenge } from "altcha/lib";
import Pbkdf2Worker from "altcha/workers/pbkdf2?worker";
import { AnonymousChallengeDocument } from "../api/operations";
import { post } from "../api/transport";

const mostWorkers = 4;

/** Fetches a new ALTCHA challenge and solves it. The server accepts the result once. */
export async function solveNewChallenge(): Promise<string> {
  if (!isSecureContext)
    throw new Error("The check against abuse needs HTTPS. Open this page at an https:// address.");
  const challenge = (await post(AnonymousChallengeDocument, {})).challenge as Challenge;
  const solution = await solveChallengeWorkers({
    challenge,
    concurrency: Math.min(mostWorkers, navigator.hardwareConcurrency || 1),
    createWorker: () => new Pbkdf2Worker(),
  });
  if (!solution) throw new Error("Your browser could not finish the check against abuse. Try again.");
  return btoa(JSON.stringify({ challenge, solution }));
}

// Prints each change from the first schema file to the second that would break a client, and fails if there is one.
import { readFileSync } from 'node:fs';
import { buildSchema, findBreakingChanges } from 'graphql';

const [released, current] = process.argv.slice(2).map((path) => buildSchema(readFileSync(path, 'utf8')));
for (const { description } of findBreakingChanges(released, current)) {
  console.log(description);
  process.exitCode = 1;
}

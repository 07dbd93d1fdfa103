// Runs the GraphQL-over-HTTP audit on the endpoint in HOPLINE_GRAPHQL_URL.
import { auditServer } from 'graphql-http';

const results = await auditServer({ url: process.env.HOPLINE_GRAPHQL_URL });
console.log(JSON.stringify(results.map(({ name, status, reason }) => ({ name, status, reason }))));

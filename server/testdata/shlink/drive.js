// Calls every method of Shlink's SDK on the server whose base URL is the argument, and checks the answers.
// The workspace must have no links, and the verified domain brand.example.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { ShlinkApiClient } from '@shlinkio/shlink-js-sdk';
import { ErrorType } from '@shlinkio/shlink-js-sdk/api-contract';
import { FetchHttpClient } from '@shlinkio/shlink-js-sdk/fetch';

const connect = (apiKey) => new ShlinkApiClient(new FetchHttpClient(), { baseUrl: process.argv[2], apiKey });
const notCalled = new Set(Object.getOwnPropertyNames(ShlinkApiClient.prototype).filter((name) => name !== 'constructor'));
const shlink = new Proxy(connect(process.env.HOPLINE_API_KEY), {
  get(client, name) {
    notCalled.delete(name);
    return client[name].bind(client);
  },
});
const codes = async (filter) => (await shlink.listShortUrls(filter)).data.map((link) => link.shortCode);

async function eventually(what, holds) {
  for (const deadline = Date.now() + 60_000; !(await holds()); await setTimeout(100)) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
  }
}

assert.equal((await shlink.health()).status, 'pass');
await assert.rejects(connect('wrong').listTags(), { type: ErrorType.INVALID_API_KEY });
await assert.rejects(shlink.mercureInfo(), { type: ErrorType.MERCURE_NOT_CONFIGURED });

// Short URLs.
const input = { longUrl: 'https://example.com/spring', customSlug: 'shop/spring', tags: ['sale', 'é'], maxVisits: 10 };
const spring = await shlink.createShortUrl(input);
const branded = await shlink.createShortUrl({ longUrl: 'https://example.com/', domain: 'brand.example', tags: ['sale'] });
assert.deepEqual(await shlink.createShortUrl({ ...input, findIfExists: true }), spring);
await assert.rejects(shlink.createShortUrl(input), { type: ErrorType.INVALID_SLUG });
await assert.rejects(shlink.createShortUrl({ longUrl: 'javascript:1' }), { type: ErrorType.INVALID_ARGUMENT, invalidElements: ['longUrl'] });
assert.deepEqual(await shlink.getShortUrl(branded), branded);
assert.deepEqual(await shlink.updateShortUrl(spring, { title: 'Spring', maxVisits: null }), {
  ...spring, title: 'Spring', meta: { ...spring.meta, maxVisits: null },
});
assert.deepEqual(await codes({ tags: ['sale', 'é'], tagsMode: 'all' }), ['shop/spring']);
assert.deepEqual(await codes({ orderBy: { field: 'dateCreated', dir: 'ASC' }, page: '2', itemsPerPage: 1 }), [branded.shortCode]);

// A rule decides where a visit leads.
const rule = { longUrl: 'https://example.com/fr', conditions: [{ type: 'language', matchKey: null, matchValue: 'fr' }] };
await shlink.setShortUrlRedirectRules(spring, { redirectRules: [rule] });
assert.deepEqual((await shlink.getShortUrlRedirectRules(spring)).redirectRules, [{ ...rule, priority: 1 }]);
const visit = await fetch(`${spring.shortUrl}?a=1`, { redirect: 'manual', headers: { 'Accept-Language': 'fr', Referer: 'https://news.example/today' } });
assert.equal(visit.headers.get('Location'), 'https://example.com/fr?a=1');

// Visits.
await eventually('the visit to be counted', async () => (await shlink.getVisitsOverview()).nonOrphanVisits.total === 1);
for (const { data } of await Promise.all([
  shlink.getShortUrlVisits(spring, { page: 1, itemsPerPage: 5000 }), shlink.getTagVisits('é'), shlink.getDomainVisits('DEFAULT'), shlink.getNonOrphanVisits(),
])) {
  assert.deepEqual(data.map(({ referer, visitedUrl }) => [referer, visitedUrl]), [['https://news.example/', spring.shortUrl]]);
}
assert.deepEqual((await shlink.getOrphanVisits()).data, []);
assert.deepEqual(await shlink.deleteOrphanVisits(), { deletedVisits: 0 });
await assert.rejects(shlink.deleteShortUrlVisits(spring), { status: 405 });

// Tags.
await assert.rejects(shlink.editTag({ oldName: 'é', newName: 'sale' }), { type: ErrorType.TAG_CONFLICT });
await shlink.editTag({ oldName: 'sale', newName: 'offer' });
await shlink.deleteTags(['é']);
assert.deepEqual((await shlink.listTags()).data, ['offer']);
assert.equal((await shlink.tagsStats()).data[0].shortUrlsCount, 2);

// Domains.
const redirects = await shlink.editDomainRedirects({ domain: 'brand.example', baseUrlRedirect: 'https://example.com/home' });
assert.equal(redirects.baseUrlRedirect, 'https://example.com/home');
assert.deepEqual((await shlink.listDomains()).data[1], { domain: 'brand.example', isDefault: false, redirects });

await shlink.deleteShortUrl(branded);
await assert.rejects(shlink.getShortUrl(branded), { type: ErrorType.INVALID_SHORTCODE });

console.log('Not called:', JSON.stringify([...notCalled]));

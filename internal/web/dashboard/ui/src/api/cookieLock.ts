// A refresh token that is sent twice ends its session, so all tabs take turns with the cookie.
//
// A Web Lock does that where there is one. A lease in IndexedDB, whose transactions are atomic across
// tabs, covers what it cannot: plain http, and a page that is closed while its refresh is under way.
// That page's lock is freed at once, but its lease lasts until the new cookie has had time to arrive.

const name = "hopline-cookie";
const leaseMs = 5000;
const renewMs = 1000;
const retryMs = 50;

interface Lease {
  holder: number;
  until: number;
}

function openLeases(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(name);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(new Error("IndexedDB is not available."));
  });
}

/** Takes the lease for `ms`, unless another tab holds it. A duration of 0 releases it. */
function claim(leases: IDBDatabase, holder: number, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const transaction = leases.transaction(name, "readwrite", { durability: "relaxed" });
    const store = transaction.objectStore(name);
    const reading = store.get(name);
    let free = true;
    reading.onsuccess = () => {
      const lease = reading.result as Lease | undefined;
      const left = lease && lease.holder !== holder ? lease.until - Date.now() : 0;
      // A lease with over twice its length left was taken before the clock was put back, and is ignored.
      free = left <= 0 || left > 2 * leaseMs;
      if (free) store.put({ holder, until: Date.now() + ms } satisfies Lease, name);
    };
    // A full disk must not keep the user from signing in.
    transaction.oncomplete = transaction.onabort = () => resolve(free);
  });
}

async function withLease<T>(work: () => Promise<T>): Promise<T> {
  const leases = await openLeases().catch(() => undefined);
  if (!leases) return work();
  const holder = Math.random();
  while (!(await claim(leases, holder, leaseMs))) {
    await new Promise((resolve) => setTimeout(resolve, retryMs));
  }
  const renewal = setInterval(() => void claim(leases, holder, leaseMs), renewMs);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    await claim(leases, holder, 0);
    leases.close();
  }
}

export async function withCookieLock<T>(work: () => Promise<T>): Promise<T> {
  if (!("locks" in navigator)) return withLease(work);
  return await navigator.locks.request(name, () => withLease(work));
}

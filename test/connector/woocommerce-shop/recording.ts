import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { basicLogin } from '../../../connectors/marketplace/http';

const { WOOCOMMERCE_TEST_URL: shopUrl, WOOCOMMERCE_TEST_KEY: key, WOOCOMMERCE_TEST_SECRET: secret } = process.env;
const FILE = join(__dirname, 'recordings.json.gz');
/** Addresses, keys and markup, which the connector does not read. */
const LEFT_OUT = /^(_links|permalink.*|payment_url|order_key|price_html|related_ids|customer_ip_address)$/;

/** A request runs in a process of its own, because the virtual clock would not wait for an answer. */
const FETCH = `
  const { url, ...request } = JSON.parse(require('node:fs').readFileSync(0));
  fetch(url, { ...request, redirect: 'error' }).then(async (answer) => {
    const headers = { date: answer.headers.get('date'), 'x-wp-total': answer.headers.get('x-wp-total') ?? '' };
    process.stdout.write(JSON.stringify({ status: answer.status, headers, json: await answer.json() }));
  });`;

export const isRealShop = Boolean(shopUrl);

export function askRealShop(method: string, path: string, body: string | null = null) {
  const headers = { authorization: basicLogin(key, secret), 'content-type': 'application/json' };
  const input = JSON.stringify({ url: `${shopUrl}/wp-json/wc/v3${path}`, method, headers, body });
  const output = String(execFileSync(process.execPath, ['-e', FETCH], { input }));
  return JSON.parse(output, (name, value) => (LEFT_OUT.test(name) ? undefined : value));
}

const stories = JSON.parse(String(gunzipSync(readFileSync(FILE))));

/**
 * One story's exchanges with a shop. A shop changes only when it is written to, so the writes are kept in order, each
 * with the answers that reads got after it. A replay may therefore read more or less often, but must write the same.
 */
export class Recording {
  readonly startedAt: number;
  private readonly steps;
  private step = 0;

  constructor(private readonly story: string) {
    const kept = isRealShop ? { startedAt: Date.now(), steps: [{ reads: {} }] } : stories[story];
    if (!kept) throw new Error('this story has not been recorded; see docs/marketplaces/woocommerce.md');
    this.startedAt = kept.startedAt;
    this.steps = kept.steps;
  }

  exchange(method: string, path: string, body: string | null = null) {
    // The times and the rejections' ids differ from run to run.
    const request = `${method} ${decodeURIComponent(path)} ${body ?? ''}`
      .replace(/modified_after=[^&]+/, 'modified_after=T')
      .replace(/Stockline \w+/, 'Stockline ID')
      .trim();
    if (method === 'GET') {
      const { reads } = this.steps[this.step];
      if (isRealShop) reads[request] ??= askRealShop(method, path);
      if (!reads[request]) throw new Error(`${request} was not recorded after write ${this.step}`);
      return reads[request];
    }
    if (isRealShop) this.steps.push({ request, answer: askRealShop(method, path, body), reads: {} });
    const next = this.steps[this.step + 1];
    if (next?.request !== request) throw new Error(`${request} was sent in place of ${next?.request}`);
    this.step++;
    return next.answer;
  }

  get unsentWrites(): string[] {
    return this.steps.slice(this.step + 1).map(({ request }) => request);
  }

  save() {
    stories[this.story] = { startedAt: this.startedAt, steps: this.steps };
    writeFileSync(FILE, gzipSync(JSON.stringify(stories)));
  }
}

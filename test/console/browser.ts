import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import { eventually } from '../support/eventually';

export const SCREENS = { desktop: { width: 1280, height: 800 }, phone: { width: 360, height: 700 } };
export type Screen = keyof typeof SCREENS;
export const SIZES = Object.keys(SCREENS) as Screen[];

const WAIT_MS = 30_000;
const MAX_TABS = 300;

/** Uses the Chromium on PATH, which `make tools` installs. */
export function launchChromium() {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = places.find((place) => existsSync(place));
  if (!executablePath) throw new Error('there is no chromium on PATH; run "make tools"');
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return chromium.launch({ executablePath, args: [...args, '--disable-sync', '--no-first-run'] });
}

/**
 * Gives a file's tests one browser, and closes their pages after each. A test fails if its page did what none should:
 * run the data, throw, break its content security policy, or call another host.
 */
export function useBrowser() {
  let browser: Browser;
  const complaints: string[] = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(complaints.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  async function open(url: string, address = '', screen: Screen = 'desktop'): Promise<Page> {
    const viewport = SCREENS[screen];
    const page = await browser.newPage({ viewport, hasTouch: screen === 'phone', reducedMotion: 'reduce' });
    page.setDefaultTimeout(WAIT_MS);
    page.on('dialog', (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on(
      'console',
      (line) => /^(Failed to load resource|\[DOM\])/.test(line.text()) || complaints.push(line.text()),
    );
    page.on('request', (request) => request.url().startsWith(url) || complaints.push(request.url()));
    await page.goto(`${url}/#/${address}`);
    return page;
  }
  return { open, complaints };
}

/** An address within the console, for `open` and `visit`. */
export const at = (page: string, query: Record<string, string>) => `${page}?${new URLSearchParams(query)}`;

/** Goes to another page without loading the console again. */
export const visit = (page: Page, address: string) =>
  page.evaluate(`location.hash = ${JSON.stringify(`#/${address}`)}`);

/** Waits for the text, with each run of white space as one space. */
export function shows(locator: Locator, pattern: string | RegExp) {
  const text = async () => (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ');
  return eventually(async () => expect(await text()).toMatch(pattern), WAIT_MS);
}

export const hasFocus = (locator: Locator) => locator.evaluate((element) => element.matches(':focus'));

/** Reaches an element with the Tab key alone. */
export async function tabTo(locator: Locator) {
  await locator.waitFor();
  for (let presses = 0; !(await hasFocus(locator)); presses++) {
    if (presses === MAX_TABS) throw new Error(`Tab never reaches ${locator}`);
    await locator.page().keyboard.press('Tab');
  }
}

/** Tabs to a button or a link, and presses Enter. */
export async function press(locator: Locator) {
  await tabTo(locator);
  await locator.page().keyboard.press('Enter');
}

/** Fills in who and why in the open dialog, and submits it with Enter. */
export async function sign(page: Page, by: string, reason: string) {
  await page.getByRole('dialog').getByLabel('Your name').fill(by);
  await page.getByRole('dialog').getByLabel('Reason', { exact: true }).fill(reason);
  await page.keyboard.press('Enter');
}

/** Whether all of an element is on the screen, with no scrolling. */
export async function inView(locator: Locator) {
  const { x, y, width, height } = await locator.boundingBox();
  const screen = locator.page().viewportSize();
  return x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height;
}

/** The page as it stands has no serious finding from axe, is no wider than the screen, and made no markup of its data. */
export async function expectSound(page: Page) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const serious = await page.evaluate(`axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => id + ': ' + nodes[0].html + ' ' + nodes[0].failureSummary))`);
  const width = await page.evaluate('document.documentElement.scrollWidth');
  const markup = await page.locator(':is(main, dialog) :is(script, img)').count();
  const url = page.url();
  expect({ url, serious, width, markup }).toEqual({ url, serious: [], width: page.viewportSize().width, markup: 0 });
}

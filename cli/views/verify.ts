import { verify } from '../../client/admin/verify';
import { withConnection } from '../../client/connect';
import type { JsonFlag } from '../options';
import { plural, print, printJson, printTable } from '../output';

export async function showVerdict({ json }: JsonFlag): Promise<void> {
  const verdict = await withConnection(verify);
  const { skus, entries, messages, differenceCount, differences } = verdict;
  if (differenceCount > 0) process.exitCode = 1;
  if (json) return printJson(verdict);
  if (differenceCount > 0) {
    const rows = differences.map(({ sku, check, message }) => [sku, check, message]);
    await printTable(['SKU', 'Check', 'Difference'], rows);
  }
  const checked = `${plural(skus, 'SKU')}, ${entries.toLocaleString('en')} ledger ${entries === 1 ? 'entry' : 'entries'} and ${plural(messages, 'availability message')}`;
  const cut = differenceCount > differences.length ? `, of which the first ${differences.length} are listed` : '';
  return print(
    `Checked ${checked}: ${differenceCount === 0 ? 'all agree' : plural(differenceCount, 'difference')}${cut}.`,
  );
}

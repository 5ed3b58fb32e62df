import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { parseSettings, type Settings } from '../../domain/settings';
import { messageOf, misconfigured } from '../../runtime/errors';
import type { LogAccess } from '../../runtime/log/log';
import { requirePublished } from '../../runtime/settings/published-settings';

const USUAL_FILE = 'stockline.yaml';

/** What the services are using, whatever any file on this machine says. */
export async function publishedSettings(connection: LogAccess): Promise<Settings> {
  return parseSettings((await requirePublished(connection)).settings);
}

/** Reads the named file, which must exist. With no name it reads `stockline.yaml`, or gives null if there is none. */
export async function readSettingsFile(named: string | null): Promise<Settings | null> {
  if (named === null && !existsSync(USUAL_FILE)) return null;
  const file = named ?? USUAL_FILE;
  const { parse } = await import('yaml');
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
    // Without `stringKeys`, a warehouse called 0077 would become 77.
    return parseSettings(parse(text, { stringKeys: true, merge: true }));
  } catch (cause) {
    throw misconfigured(`${file}: ${messageOf(cause).trimEnd()}`, { cause });
  }
}

import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import type { LogAccess } from '../../runtime/log/log';
import { Records } from '../../runtime/log/record-batch';
import { onceAvailable } from '../../runtime/time/backoff';
import { connectorState } from '../../schemas/topics/connector-state';
import { addStateRecord, readNewest } from '../kit/progress';
import type { StoredTokens, TokenStore } from '../marketplace/tokens';

const KEY = 'tokens';
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * Keeps a channel's tokens in its state topic, encrypted. They are written outside any transaction, because tokens
 * that have rotated must be kept even by an instance that has just been fenced, and by `stockline connect`.
 */
export function tokenStore(source: LogAccess, channel: string): TokenStore {
  const keyFrom = (secret: string): Buffer => Buffer.from(hkdfSync('sha256', secret, channel, 'stockline tokens', 32));
  return {
    async load(secret): Promise<StoredTokens | null> {
      const bytes = await readNewest(source, channel, KEY);
      if (!bytes) return null;
      try {
        const decipher = createDecipheriv(CIPHER, keyFrom(secret), bytes.subarray(0, NONCE_BYTES));
        decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
        const plain = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
        return JSON.parse(String(plain));
      } catch {
        return null;
      }
    },
    async save(secret, tokens): Promise<void> {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, keyFrom(secret), nonce);
      const bytes = Buffer.concat([nonce, cipher.update(JSON.stringify(tokens)), cipher.final(), cipher.getAuthTag()]);
      const write = (): Promise<void> => {
        const records = new Records();
        addStateRecord(records, KEY, bytes);
        return source.log.append([{ topic: connectorState(channel).name, partition: 0, records }]);
      };
      await onceAvailable(source.clock, write, {});
    },
  };
}

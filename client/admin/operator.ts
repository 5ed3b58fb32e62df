import { type Fields, type InferFields, identifier, record, text } from '../../runtime/codec/shape';
import { messageOf, unavailable, wrongUsage } from '../../runtime/errors';
import { partitionFor } from '../../runtime/log/partitioner';
import { partitionsOf } from '../../runtime/log/partitions';
import type { Connection } from '../../runtime/service';
import { catchUpInOrder, type Lag } from '../../runtime/stages/catch-up';
import { post } from '../../runtime/stages/post';
import { logTime } from '../../runtime/time/log-time';
import type { PackedTopic, TopicBase } from '../../runtime/topic';
import { parseJson } from '../../runtime/wire/json';

const WAIT_MS = 30_000;

/** Who asks for a repair, and why. Both are kept with it. */
export type Signature = Readonly<{ by: string; reason: string }>;

/** Checks an operator's request as closely as an event is checked. */
export function checkRequest<F extends Fields>(fields: F, request: Signature): InferFields<F> & Signature {
  try {
    const { by, reason } = parseJson(record('Signature', { by: identifier, reason: text }), request);
    if (reason.trim() === '') throw new RangeError('reason: say why');
    return { ...parseJson(record('Request', fields), request), by, reason };
  } catch (cause) {
    throw wrongUsage(messageOf(cause), { cause });
  }
}

/**
 * Posts a command, and returns once its service has committed it, and the readers of `onward` what that sent them.
 * With no key it goes to every partition.
 */
export async function postAndWait<M>(
  connection: Connection,
  inbox: PackedTopic<M>,
  key: string | null,
  message: NoInfer<M>,
  onward: readonly TopicBase[] = [],
): Promise<void> {
  await post(connection, inbox, key, message, await logTime(connection));
  const own = key === null ? null : partitionFor(key, await partitionsOf(connection.log, inbox.name));
  const isOthers = ({ partition }: Lag, stage: number): boolean => stage === 0 && own !== null && partition !== own;
  const stages = [inbox, ...onward].map((topic) => [topic]);
  await catchUpInOrder(connection, stages, AbortSignal.timeout(WAIT_MS), isOthers).catch((cause: unknown) => {
    const queued = `the request is queued, and takes effect when the ${inbox.reader} service reads it; do not repeat it`;
    throw unavailable(queued, { cause });
  });
}

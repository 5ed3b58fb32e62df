import { type Infer, integer, record, text } from '../codec/shape';

/** Where the record behind a message lies, and who sent the message. It may be stored, or sent to another partition. */
export const origin = record('Origin', { topic: text, partition: integer, offset: integer, sender: text });
export type Origin = Infer<typeof origin>;

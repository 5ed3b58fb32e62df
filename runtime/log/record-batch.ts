export { type AbortedTransaction, positionAfter, readBatches } from './batch-reader';
export { type BatchStamp, sealBatches } from './batch-sealer';
export type { Headers, LogRecord } from './log-record';
export { Records } from './records';

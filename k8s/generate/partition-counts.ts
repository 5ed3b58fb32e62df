import { parseAllDocuments } from 'yaml';

/**
 * Strimzi gives a topic more partitions as soon as its resource says so, and that cannot be undone. A SKU's state would
 * then lie in another partition than its events.
 */
export function refuseNewPartitionCounts(path: string, before: string, after: string): void {
  const old = countsIn(before);
  for (const [topic, partitions] of countsIn(after)) {
    if ((old.get(topic) ?? partitions) === partitions) continue;
    throw new Error(
      `${topic} has ${old.get(topic)} partitions and cannot change to ${partitions}; restore a backup under another ` +
        `STOCKLINE_PREFIX instead. If this overlay has never been applied, delete ${path} and try again`,
    );
  }
}

function countsIn(resources: string): Map<string, number> {
  const all = parseAllDocuments(resources).map((document) => document.toJS());
  return new Map(all.filter(({ kind }) => kind === 'KafkaTopic').map(({ spec }) => [spec.topicName, spec.partitions]));
}

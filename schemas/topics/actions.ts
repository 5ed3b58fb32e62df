import { KEPT, type TopicBase } from '../../runtime/topic';

export const actionsTopic: TopicBase = {
  name: 'actions',
  doc: 'What people have asked Stockline to do, with who asked and why.',
  partitions: 'one',
  config: KEPT,
  reader: null,
};

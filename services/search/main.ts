import type { IndexedJournal } from '../../domain/indexed';
import type { Environment, Service } from '../../domain/service';
import type { Settings } from '../../domain/settings';
import { type Answer, answer, type Query } from '../../runtime/query';
import type { Consumer } from '../../runtime/service';
import { cachePath } from '../../runtime/store/cache-folder';
import { settingsTopic } from '../../runtime/topic';
import { type Asked, orderListQuery, searchQuery, stockListQuery } from '../../schemas/queries/search';
import { Follower } from './follower';
import { IndexFile } from './index-file';
import { listOrders, listStock, search } from './questions';

const NAME = 'search';

/** One index serves all partitions, so that a page is one seek. It goes to the replica that is given the settings topic. */
function index(env: Environment, journals: readonly IndexedJournal[]): Consumer {
  let follower: Follower | null = null;
  const answering = <A extends Asked, R>(
    question: Query<A, R>,
    respond: (file: IndexFile, settings: Settings, args: A) => Omit<R, 'behind'>,
  ): Answer =>
    answer(question as Query<A, unknown>, (args) =>
      follower?.ask(args.waitMs, (file) => respond(file, env.settings(), args)),
    );
  return {
    topic: settingsTopic,
    acquire(partition, topicId): null {
      follower?.stop();
      follower = new Follower(env, journals, () => IndexFile.open(cachePath(env.dataDir, NAME, partition), topicId));
      return null;
    },
    release: () => follower?.stop(),
    handle: async () => {},
    answers: () => [
      answering(searchQuery, search),
      answering(stockListQuery, listStock),
      answering(orderListQuery, listOrders),
    ],
  };
}

export function searchService(journals: readonly IndexedJournal[]): Service {
  return { name: NAME, consumers: (env) => [index(env, journals)] };
}

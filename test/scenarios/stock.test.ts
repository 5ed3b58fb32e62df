import { testScenarios } from '../support/scenario';
import { SNAPSHOT_CASES } from './snapshot-cases';
import { STOCK_CASES } from './stock-cases';

describe('counts, movements and availability', () => testScenarios(STOCK_CASES));
describe('complete snapshots', () => testScenarios(SNAPSHOT_CASES));

import { demoStandIn } from '../../sandbox/stand-in/demo';
import { conformance } from './conformance';

conformance(demoStandIn);

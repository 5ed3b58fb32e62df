import { referenceStandIn } from '../stand-ins/reference';
import { conformance } from './conformance';

conformance(referenceStandIn);

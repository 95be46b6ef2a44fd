import { reside } from '../src/schedule/resident.js';

reside();

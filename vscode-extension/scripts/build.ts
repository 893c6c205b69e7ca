import { bundle } from "./bundle";

bundle();

version: 1
about: XGBoost {{ release }}.
framework: true
from: interpreter
python: "3.11"
release: 3.0.5
size: 0.3
builds:
  - cuda: cpu
    pip: ["xgboost-cpu=={{ release }}"]
    provides: [xgboost]
  - cuda: 12.8
    pip: ["xgboost=={{ release }}"]
    size: 1

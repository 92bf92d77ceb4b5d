"""The usual pandas and scikit-learn scripts, as the peers of `logreg fit` and `logreg predict`.

python benchmarks/peer_scripts.py fit TABLE.csv MODEL.joblib
python benchmarks/peer_scripts.py predict MODEL.joblib TABLE.csv OUTPUT.csv
"""

import sys

import joblib
import pandas as pd


def fit(path, saved):
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import classification_report, confusion_matrix
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    x = pd.read_csv(path)
    y = x.pop("target")
    numeric = x.select_dtypes("number").columns
    train, test, y_train, y_test = train_test_split(
        x, y, test_size=0.3, random_state=42, stratify=y
    )
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numeric),
        (OneHotEncoder(drop="first", handle_unknown="ignore"), x.columns.drop(numeric)),
    )
    model = make_pipeline(prepare, LogisticRegression(max_iter=1000)).fit(train, y_train)
    predicted = model.predict(test)
    print(confusion_matrix(y_test, predicted), classification_report(y_test, predicted))
    joblib.dump(model, saved)


def predict(saved, path, output):
    model, table = joblib.load(saved), pd.read_csv(path)
    probabilities = model.predict_proba(table)
    table["prediction"] = model.classes_[probabilities.argmax(axis=1)]
    table[[f"probability_{name}" for name in model.classes_]] = probabilities
    table.to_csv(output, index=False)


if __name__ == "__main__":
    {"fit": fit, "predict": predict}[sys.argv[1]](*sys.argv[2:])

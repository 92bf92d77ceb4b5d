"""The breast cancer result in plain scikit-learn. The lesson shows this function's body."""


def with_scikit_learn() -> None:
    from sklearn.datasets import load_breast_cancer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import classification_report, confusion_matrix
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y = load_breast_cancer(return_X_y=True)  # 0 is malignant, 1 is benign
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=42)
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1.0)).fit(X_train, y_train)
    predicted = model.predict(X_test)
    print(confusion_matrix(y_test, predicted))
    print(classification_report(y_test, predicted, target_names=["malignant", "benign"], digits=3))
